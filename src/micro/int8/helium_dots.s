@ Takes `ByteDots` of one row. Four outputs at a time, whose sums must be in even registers.
@ r1: x. r3, r5, r7, r8: rows of weights. r9: their stride. r10: the depth. r11: bias. r12: sums.
    push    {r4-r11, lr}
    ldr     r2, [r0, #24]
    ldm     r0, {r1, r3, r9-r12}
    add     r2, r12, r2, lsl #2
    push    {r1, r2}
    push    {r3}
1:  ldm     r11!, {r0, r2, r4, r6}
    add     r5, r3, r9
    add     r7, r5, r9
    add     r8, r7, r9
    wlstp.8 lr, r10, 3f
2:  vldrb.u8 q0, [r1], #16
    vldrb.u8 q1, [r3], #16
    vmlava.s8 r0, q0, q1
    vldrb.u8 q1, [r5], #16
    vmlava.s8 r2, q0, q1
    vldrb.u8 q1, [r7], #16
    vmlava.s8 r4, q0, q1
    vldrb.u8 q1, [r8], #16
    vmlava.s8 r6, q0, q1
    letp    lr, 2b
3:  stm     r12!, {r0, r2, r4, r6}
    ldm     sp, {r0-r2}
    add     r3, r0, r9, lsl #2
    str     r3, [sp]
    cmp     r12, r2
    bne     1b
    add     sp, #12
    pop     {r4-r11, pc}
