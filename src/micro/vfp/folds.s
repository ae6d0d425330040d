@ Reduces the in-edges of one or more nodes, eight columns at a time in s8 to s15. A last block
@ overlaps the one before, and fewer than eight go one by one. r0 points at a Fold.
@
@ r0, r1   the block's first result, and its place in the first row that edges lead to
@ r2, r8   the bytes to the next such row, and each position's row, or null if that is the position
@ r3, r4   the node's first position, and the one past its last
@ r5       the columns after this block
@ r9, r10  the first weight or null, and the bytes to the next
@ r12      each position's weight, or null likewise
@ lr       0 for a sum, 1 for the least and 2 for the greatest. Those take no weights, and at least
@          eight columns. They ignore NaN, but r0 returns 1 if the FPU's sticky flag saw one.

@ Points r7 at the row of position r6.
.macro find indices, first, step
    movs r7, \indices
    ite ne
    ldrne r7, [\indices, r6, lsl #2]
    moveq r7, r6
    mla r7, r7, \step, \first
.endm

.macro each_pair action, value, result, others:vararg
    \action \value, \result
.ifnb \others
    each_pair \action, \others
.endif
.endm

.macro each_column action
    each_pair \action, s0, s8, s1, s9, s2, s10, s3, s11, s4, s12, s5, s13, s6, s14, s7, s15
.endm

.macro weigh value, unused
    vmul.f32 \value, \value, s16
.endm

.macro add_to value, sum
    vadd.f32 \sum, \sum, \value
.endm

.macro keep_if condition, value, best
    vcmpe.f32 \value, \best
    vmrs APSR_nzcv, fpscr
    it \condition
    vmov\condition\().f32 \best, \value
.endm

.macro keep_least value, best
    keep_if mi, \value, \best
.endm

.macro keep_greatest value, best
    keep_if gt, \value, \best
.endm

.macro extreme keep
8:  find r8, r1, r2
    vldmia r7, {s0-s7}
    each_column \keep
    adds r6, #1
    cmp r6, r4
    bne 8b
.endm

    push {r4-r11}
    vpush {d8}
    vmrs r1, fpscr
    push {r1}
    bic r1, #1
    vmsr fpscr, r1
    mov r11, r0
    ldmia r11!, {r2, r8, r9, r10, r12, lr}

40: ldmia r11, {r0, r1, r5, r6, r7}     @ out, first, columns, indptr, bytes to the next out
    ldmia r6!, {r3}
    ldr r4, [r6]
    add r7, r0
    str r7, [r11]
    str r6, [r11, #12]
    subs r5, #8
    bcs 10f

    adds r5, #8
1:  movs r7, #0                     @ the sum of one column
    vmov s8, r7
    mov r6, r3
    b 9f
2:  find r8, r1, r2
    vldr s0, [r7]
    cmp r9, #0
    beq 3f
    find r12, r9, r10
    vldr s16, [r7]
    weigh s0
3:  adds r6, #1
    add_to s0, s8
9:  cmp r6, r4
    bne 2b
    vstmia r0!, {s8}
    adds r1, #4
    subs r5, #1
    bne 1b
    b 30f

4:  find r8, r1, r2                 @ an extreme starts from its first row
    vldmia r7, {s8-s15}
    adds r6, #1
    cmp r6, r4
    beq 20f
    cmp lr, #1
    bne 5f
    extreme keep_least
    b 20f
5:  extreme keep_greatest
    b 20f

10: mov r6, r3                      @ a block
    subs r7, r4, r3
    it ne
    cmpne lr, #0
    bne 4b
    movs r7, #0
.irp pair, d4, d5, d6, d7
    vmov \pair, r7, r7
.endr
    cmp r6, r4
    beq 20f
6:  find r8, r1, r2
    vldmia r7, {s0-s7}
    cmp r9, #0
    beq 7f
    find r12, r9, r10
    vldr s16, [r7]
    each_column weigh
7:  each_column add_to
    adds r6, #1
    cmp r6, r4
    bne 6b
20: vstmia r0!, {s8-s15}
    adds r1, #32
    subs r5, #8
    bcs 10b
    add r0, r0, r5, lsl #2
    add r1, r1, r5, lsl #2
    adds r5, #8
    mov r5, #0
    bne 10b

30: ldr r6, [r11, #12]
    ldr r7, [r11, #20]              @ where the last node ends in indptr
    cmp r6, r7
    bne 40b

    vmrs r0, fpscr
    pop {r1}
    orrs r1, r0
    vmsr fpscr, r1
    and r0, #1
    vpop {d8}
    pop {r4-r11}

.irp name, find, each_pair, each_column, weigh, add_to, keep_if, keep_least, keep_greatest, extreme
.purgem \name
.endr
