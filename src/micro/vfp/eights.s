@ Reduces the in-edges of one node, eight columns at a time. A last block overlaps the one
@ before. r0 points at an Eights.
@
@ r0, r1   the block's first result, and its place in the first row of the left operand
@ r2, r8   the bytes to the next such row, and each position's row, or null if that is the position
@ r3, r4   the node's first position, and the one past its last
@ r5       the columns that are left, at least eight
@ r9       the block's place in the first row of the right operand, or its first winner
@ r10, r12 as r2 and r8, for the right operand. For winners, r12 has each position's id
@ r11      0 for the greatest with its edge, 1 to add up sums, and 2 to add up products
@
@ The greatest ignores NaN, but r0 returns 1 if the FPU's sticky flag saw one.

.macro index to, indices
    movs \to, \indices
    ite ne
    ldrne \to, [\indices, r6, lsl #2]
    moveq \to, r6
.endm

.macro load_left
    index r7, r8
    mla r7, r7, r2, r1
    vldmia r7, {s0-s7}
    index r7, r12
    adds r6, #1
.endm

.macro each instruction, to, from, others:vararg
    \instruction \to, \to, \from
.ifnb \others
    each \instruction, \others
.endif
.endm

.macro combine instruction
    each \instruction, s0, s8, s1, s9, s2, s10, s3, s11, s4, s12, s5, s13, s6, s14, s7, s15
.endm

.macro challenge value, best, offset, others:vararg
    vcmpe.f32 \value, \best
    vmrs APSR_nzcv, fpscr
    itt gt
    vmovgt.f32 \best, \value
    strgt r7, [r9, #\offset]
.ifnb \others
    challenge \others
.endif
.endm

    push {r4-r11}
    vpush {d8-d11}
    vmrs r1, fpscr
    push {r1}
    bic r1, #1
    vmsr fpscr, r1
    ldmia r0, {r0-r5, r8-r12}

1:  mov r6, r3
    subs r7, r4, r3                 @ the greatest of some edges starts at -inf, and all else at 0
    itt ne
    movne r7, #0xff000000
    orrne r7, #0x800000
    cmp r11, #0
    it ne
    movne r7, #0
.irp pair, d8, d9, d10, d11
    vmov \pair, r7, r7
.endr
    bne 7f

    mvn r7, #0
    cmp r6, r4
    beq 8f
    index r7, r12                   @ -inf beats nothing, so the first edge starts as winner
8:
.irp offset, 0, 4, 8, 12, 16, 20, 24, 28
    str r7, [r9, #\offset]
.endr
    b 9f
2:  load_left
    challenge s0, s16, 0, s1, s17, 4, s2, s18, 8, s3, s19, 12, s4, s20, 16, s5, s21, 20, s6, s22, 24, s7, s23, 28
9:  cmp r6, r4
    bne 2b
    b 6f

3:  combine vmul.f32
    b 5f
4:  load_left
    mla r7, r7, r10, r9
    vldmia r7, {s8-s15}
    cmp r11, #1
    bne 3b
    combine vadd.f32
5:  each vadd.f32, s16, s0, s17, s1, s18, s2, s19, s3, s20, s4, s21, s5, s22, s6, s23, s7
7:  cmp r6, r4
    bne 4b

6:  vstmia r0, {s16-s23}
    sub r7, r5, #8
    cmp r7, #8
    it hi
    movhi r7, #8
    subs r5, r7
.irp place, r0, r1, r9
    add \place, \place, r7, lsl #2
.endr
    cmp r7, #0
    bne 1b

    vmrs r0, fpscr
    pop {r1}
    orrs r1, r0
    vmsr fpscr, r1
    and r0, #1
    vpop {d8-d11}
    pop {r4-r11}

.irp name, index, load_left, each, combine, challenge
.purgem \name
.endr
