@ r0: the factors. r1: their number. r2: x. r3: the sums. Their width is on the stack.
@ A block of x stays in q0 to q3, and the factor in r12.
    push    {{r4-r7, lr}}
    ldr     r4, [sp, #20]
    vpush   {{d8-d9}}
    lsrs    r5, r4, #4
9:
.irp number, 0, 1, 2, 3
    vldrw.32 q\number, [r2], #16
.endr
    mov     r6, r0
    mov     r7, r3
    dls     lr, r1
1:  ldr     r12, [r6], #4
    @ Helium takes a subnormal factor for 0 too.
    tst     r12, #0x7f800000
    beq     2f
.irp number, 0, 1, 2, 3
    vldrw.32 q4, [r7, #16 * \number]
    vfma.f32 q4, q\number, r12
    vstrw.32 q4, [r7, #16 * \number]
.endr
2:  add     r7, r7, r4, lsl #2
    le      lr, 1b
    adds    r3, #64
    subs    r5, #1
    bne     9b
    vpop    {{d8-d9}}
    pop     {{r4-r7, pc}}
