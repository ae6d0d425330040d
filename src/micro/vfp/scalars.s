@ A sparse matrix times a vector. The words from r12 up to lr end its rows, and the first starts at
@ position r3. r0 points at a Scalars.
@
@ r1, r2     the next edge's source and weight
@ r0, r4     the next result, and the bytes to the one after
@ r5, r6     x, and the bytes from one element to the next
@ r7         the row's degree, and then its bursts that are left
@ s8         the sum

@ Takes as many edges as there are registers for their sources.
.macro add_edges sources, weights, each:vararg
    ldmia r1!, {\sources}
    vldmia r2!, {\weights}
    across find, \each
    across fetch, \each
    across weigh, \each
    across add_term, \each
.endm

.macro find source, unused:vararg
    mla \source, \source, r6, r5
.endm
.macro fetch source, x, unused
    vldr \x, [\source]
.endm
.macro weigh unused, x, weight
    vmul.f32 \x, \x, \weight
.endm
.macro add_term unused, x, weight
    vadd.f32 s8, s8, \x
.endm

    push {r4-r11}
    ldmia r0, {r0, r4, r5, r6}
1:  ldr r8, [r12], #4
    subs r7, r8, r3
    mov r3, r8
    mov r8, #0
    vmov s8, r8
    subs r7, #4
    bcc 3f
2:  add_edges r8-r11, s4-s7, r8, s0, s4, r9, s1, s5, r10, s2, s6, r11, s3, s7
    subs r7, #4
    bcs 2b
3:  lsls r7, #31
    bcc 4f
    add_edges r8-r9, s4-s5, r8, s0, s4, r9, s1, s5
4:  bpl 5f
    add_edges r8, s4, r8, s0, s4
5:  cmp r12, lr
    vstr s8, [r0]
    add r0, r4
    bne 1b
    pop {r4-r11}

.irp name, add_edges, across, find, fetch, weigh, add_term
.purgem \name
.endr
