@ r0: values. r1: how many. r2: where the greatest goes. r3: whether to take the steps to the next.
    push    {lr}
    mov     r12, #0
    cbnz    r3, 2f
    wlstp.32 lr, r1, 4f
1:  vldrw.u32 q0, [r0], #16
    vmaxv.u32 r12, q0
    letp    lr, 1b
    b       4f
2:  wlstp.32 lr, r1, 4f
3:  vldrw.u32 q1, [r0, #4]
    vldrw.u32 q0, [r0], #16
    vsub.i32 q0, q1, q0
    vmaxv.u32 r12, q0
    letp    lr, 3b
4:  str     r12, [r2]
    pop     {pc}
