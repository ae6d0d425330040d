@ r0: sums. r1: a row. r2: its weight. r3: their length.
    push    {lr}
    dlstp.32 lr, r3
1:  vldrw.u32 q0, [r0]
    vldrb.s32 q1, [r1], #4
    vmla.s32 q0, q1, r2
    vstrw.32 q0, [r0], #16
    letp    lr, 1b
    pop     {pc}
