@ Reduces the in-edges of one or more nodes, a block of columns at a time. r0 points at a Fold.
@
@ A sum's block is up to six groups of four columns, which end at s31: it jumps to the first group that
@ it needs. An extreme's is eight columns. A last block overlaps the one before, and a sum of fewer than
@ four columns takes them one by one.
@
@ r0, r1   the block's first result, and its place in the first row that edges lead to
@ r2, r8   the bytes to the next such row, and each position's row, or null if that is the position
@ r3, r4   the node's first position, and the one past its last
@ r5       the columns that are left
@ r9, r10  the first weight or null, and the bytes to the next
@ r12      each position's weight, or null likewise
@
@ Extremes take no weights, and at least eight columns. They ignore NaN, but r0 returns 1 if the FPU's
@ sticky flag saw one.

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

.macro weigh value, unused
    vmul.f32 \value, \value, s4
.endm

.macro add_to value, sum
    vadd.f32 \sum, \sum, \value
.endm

@ 20 bytes of code for each group, or 36 with weights.
.macro add_groups weighted, a, b, c, d, others:vararg
    vldmia r7!, {s0-s3}
.if \weighted
    each_pair weigh, s0, \a, s1, \b, s2, \c, s3, \d
.endif
    each_pair add_to, s0, \a, s1, \b, s2, \c, s3, \d
.ifnb \others
    add_groups \weighted, \others
.endif
.endm

.macro add_block weighted
    add_groups \weighted, s8, s9, s10, s11, s12, s13, s14, s15, s16, s17, s18, s19
    add_groups \weighted, s20, s21, s22, s23, s24, s25, s26, s27, s28, s29, s30, s31
.endm

@ Sets r7 to the groups of the next block.
.macro count_groups
    lsrs r7, r5, #2
    cmp r7, #6
    it hi
    movhi r7, #6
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
    each_pair \keep, s0, s8, s1, s9, s2, s10, s3, s11, s4, s12, s5, s13, s6, s14, s7, s15
    adds r6, #1
    cmp r6, r4
    bne 8b
.endm

@ After a block: ends the node, or goes to \again, first stepping back to leave \least columns.
.macro next_block least, again
    cmp r5, #0
    beq 30f
    subs r7, r5, #\least
    bcs \again
    add r0, r0, r7, lsl #2
    add r1, r1, r7, lsl #2
    movs r5, #\least
    b \again
.endm

    .balign 4                       @ `adr` counts from a word boundary, so the section needs one
    push {r4-r11}
    vpush {d8-d15}
    vmrs r1, fpscr
    push {r1}
    bic r1, #1
    vmsr fpscr, r1
    mov r11, r0
    ldmia r11!, {r2, r8, r9, r10, r12}

40: ldmia r11, {r0, r1, r5, r6, r7, lr} @ out, first, columns, indptr, bytes to the next out, kind
    ldmia r6!, {r3}
    ldr r4, [r6]
    add r7, r0
    str r7, [r11]
    str r6, [r11, #12]
    subs r7, r4, r3
    it ne
    cmpne lr, #0
    bne 4f
    cmp r5, #4
    bcs 10f

1:  movs r7, #0                     @ the sum of one column
    vmov s8, r7
    mov r6, r3
    b 9f
2:  find r8, r1, r2
    vldr s0, [r7]
    cmp r9, #0
    beq 3f
    find r12, r9, r10
    vldr s4, [r7]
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

4:  mov r6, r3                      @ a block of extremes, which start from the first row
    find r8, r1, r2
    vldmia r7, {s8-s15}
    adds r6, #1
    cmp r6, r4
    beq 6f
    cmp lr, #1
    bne 5f
    extreme keep_least
    b 6f
5:  extreme keep_greatest
6:  vstmia r0!, {s8-s15}
    adds r1, #32
    subs r5, #8
    next_block 8, 4b

10: movs r7, #0                     @ a block of sums
.irp pair, d4, d5, d6, d7, d8, d9, d10, d11, d12, d13, d14, d15
    vmov \pair, r7, r7
.endr
    count_groups
    mov r6, r3
    cmp r9, #0
    beq 13f
    adr lr, 12f
    add r7, r7, r7, lsl #3
    sub lr, lr, r7, lsl #2
    b 12f
11: find r12, r9, r10
    vldr s4, [r7]
    find r8, r1, r2
    adds r6, #1
    mov pc, lr
    add_block 1
12: cmp r6, r4
    bne 11b
    b 16f

13: adr lr, 15f
    add r7, r7, r7, lsl #2
    sub lr, lr, r7, lsl #2
    b 15f
14: find r8, r1, r2
    adds r6, #1
    mov pc, lr
    add_block 0
15: cmp r6, r4
    bne 14b

16: count_groups
    adr lr, 17f
    sub lr, lr, r7, lsl #2
    mov pc, lr
.irp group, s8-s11, s12-s15, s16-s19, s20-s23, s24-s27, s28-s31
    vstmia r0!, {\group}
.endr
17: add r1, r1, r7, lsl #4
    sub r5, r5, r7, lsl #2
    next_block 4, 10b

30: ldr r6, [r11, #12]
    ldr r7, [r11, #24]              @ where the last node ends in indptr
    cmp r6, r7
    bne 40b

    vmrs r0, fpscr
    pop {r1}
    orrs r1, r0
    vmsr fpscr, r1
    and r0, #1
    vpop {d8-d15}
    pop {r4-r11}

.irp name, find, each_pair, weigh, add_to, add_groups, add_block, count_groups
.purgem \name
.endr
.irp name, keep_if, keep_least, keep_greatest, extreme, next_block
.purgem \name
.endr
