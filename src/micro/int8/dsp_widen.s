@ r0: aligned bytes. r1: how many words of them. r2: where the even and the odd halves go, 16 bytes apart.
    cmp     r1, #0
    beq     2f
1:  ldr     r12, [r0], #4
    sxtb16  r3, r12
    sxtb16  r12, r12, ror #8
    stm     r2, {r3, r12}
    adds    r2, #16
    subs    r1, #1
    bne     1b
2:  bx      lr
