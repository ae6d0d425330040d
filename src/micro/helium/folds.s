@ Takes a `Folding`: if WIDE of 16 columns, and otherwise of up to four, under a predicate.
@ r0, r1: x and its step. r2, r3: the weights and theirs. r4: sources. r5: ids. r6: indptr.
@ r7, r8: the output and its step. r9: the last end. r10: the position. r11: its weight.
.macro add_row
    ldr     r12, [r4, r10, lsl #2]
    mla     r12, r12, r1, r0
    add     r10, #1
.if WIDE
    vldrw.u32 q4, [r12]
    vfma.f32 q0, q4, r11
    vldrw.u32 q4, [r12, #16]
    vfma.f32 q1, q4, r11
    vldrw.u32 q4, [r12, #32]
    vfma.f32 q2, q4, r11
    vldrw.u32 q4, [r12, #48]
    vfma.f32 q3, q4, r11
.else
    vpst
    vldrwt.u32 q4, [r12]
    vfma.f32 q0, q4, r11
.endif
.endm
@ WEIGHTS is 0 for none, 1 for those in the order of the edges, and 2 for those by id.
.macro nodes weights
1:  ldr     lr, [r6, #4]!
    sub     lr, lr, r10
    vmov.i32 q0, #0
.if WIDE
    vmov.i32 q1, #0
    vmov.i32 q2, #0
    vmov.i32 q3, #0
.endif
    wls     lr, lr, 3f
2:
.if \weights == 1
    mul     r11, r10, r3
    ldr     r11, [r2, r11]
.elseif \weights == 2
    ldr     r11, [r5, r10, lsl #2]
    mul     r11, r11, r3
    ldr     r11, [r2, r11]
.endif
    add_row
    le      lr, 2b
3:
.if WIDE
    vstrw.32 q0, [r7]
    vstrw.32 q1, [r7, #16]
    vstrw.32 q2, [r7, #32]
    vstrw.32 q3, [r7, #48]
.else
    vpst
    vstrwt.32 q0, [r7]
.endif
    add     r7, r8
    cmp     r6, r9
    bne     1b
    vpop    {d8-d9}
    pop     {r4-r11, pc}
.endm
    push    {r4-r11, lr}
    vpush   {d8-d9}
    ldm     r0, {r0-r10}
    vctp.32 r10
    ldr     r10, [r6]
    mov     r11, #0x3f800000
    cmp     r2, #0
    bne     4f
    nodes   0
4:  cmp     r5, #0
    bne     5f
    nodes   1
5:  nodes   2
.purgem add_row
.purgem nodes
