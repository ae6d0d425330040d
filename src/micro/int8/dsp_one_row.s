@ Takes `Halves`. Four outputs at a time, with their sums in r4 to r7.
@ r0: halves. r1, r10: the first and the third row of weights. r2: their stride. r3: the halves' end.
.macro product sum
    sxtb16  lr, r12
    sxtb16  r12, r12, ror #8
    smlad   \sum, lr, r8, \sum
    smlad   \sum, r12, r9, \sum
.endm
    push    {r0, r4-r11, lr}
    ldm     r0, {r0-r3, r8-r10}
    push    {r1, r8, r10}
    ldr     r11, [sp, #12]
1:  ldm     r8!, {r4-r7}
    str     r8, [sp, #4]
    add     r10, r1, r2, lsl #1
    ldr     r0, [r11]
2:  ldrd    r8, r9, [r0], #16
    ldr     r12, [r1, r2]
    product r5
    ldr     r12, [r1], #4
    product r4
    ldr     r12, [r10, r2]
    product r7
    ldr     r12, [r10], #4
    product r6
    cmp     r0, r3
    bne     2b
    ldm     sp, {r1, r8, r10}
    stm     r10!, {r4-r7}
    add     r1, r1, r2, lsl #2
    stm     sp, {r1, r8, r10}
    ldr     r0, [r11, #28]
    cmp     r10, r0
    bne     1b
    add     sp, #16
    pop     {r4-r11, pc}
.purgem product
