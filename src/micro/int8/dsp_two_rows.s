@ Takes `Halves`. Two outputs at a time: the sums of one row are r4 and r5, and of the other r6 and r7.
@ r0: halves. r1: weights. r2: their stride. r3: the halves' end. The stack holds where the next two
@ outputs have their weights, starting values and sums, and then the halves' start and the sums' end.
.macro products upper, lower
    sxtb16  lr, r12
    sxtb16  r12, r12, ror #8
    smlad   \upper, lr, r8, \upper
    smlad   \upper, r12, r9, \upper
    smlad   \lower, lr, r10, \lower
    smlad   \lower, r12, r11, \lower
.endm
    push    {r4-r11, lr}
    ldm     r0, {r0-r3, r8-r11}
    push    {r0, r11}
    sub     sp, #16
1:  ldm     r8!, {r4, r5}
    ldm     r9!, {r6, r7}
    stm     sp, {r1, r8-r10}
2:  ldm     r0!, {r8-r11}
    ldr     r12, [r1, r2]
    products r5, r7
    ldr     r12, [r1], #4
    products r4, r6
    cmp     r0, r3
    bne     2b
    ldm     sp, {r1, r8-r12}
    mov     r0, r11
    add     r1, r1, r2, lsl #1
    str     r6, [r10, #256]
    str     r7, [r10, #260]
    stm     r10!, {r4, r5}
    cmp     r10, r12
    bne     1b
    add     sp, #24
    pop     {r4-r11, pc}
.purgem products
