@ Takes `Finish`. A shift by a negative count goes right, and rounds halves up, so 1 is first taken
@ from a negative value.
    push    {r4-r7, lr}
    vpush   {d8-d11}
    ldm     r0, {r0-r7}
    vmov.i32 q3, #0
    vdup.32 q4, r6
    vdup.32 q5, r7
    dlstp.32 lr, r4
1:  vldrw.u32 q0, [r0], #16
    vldrb.s32 q1, [r2], #4
    vmax.s32 q2, q1, q3
    vqshl.s32 q0, q0, q2
    vldrw.u32 q2, [r1], #16
    vqrdmulh.s32 q0, q0, q2
    vmin.s32 q1, q1, q3
    vand    q2, q0, q1
    vshr.s32 q2, q2, #31
    vqadd.s32 q0, q0, q2
    vrshl.s32 q0, q0, q1
    vqadd.s32 q0, q0, r5
    vmax.s32 q0, q0, q4
    vmin.s32 q0, q0, q5
    vstrb.32 q0, [r3], #4
    letp    lr, 1b
    vpop    {d8-d11}
    pop     {r4-r7, pc}
