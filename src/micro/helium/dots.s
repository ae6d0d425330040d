@ r0: x and four rows. r1: their length. r2: where the four dot products go.
    push    {r4-r7, lr}
    vpush   {d8-d11}
    ldm     r0, {r3-r7}
.irp sums, q0, q1, q2, q3
    vmov.i32 \sums, #0
.endr
    wlstp.32 lr, r1, 2f
1:  vldrw.u32 q4, [r3], #16
    vldrw.u32 q5, [r4], #16
    vfma.f32 q0, q4, q5
    vldrw.u32 q5, [r5], #16
    vfma.f32 q1, q4, q5
    vldrw.u32 q5, [r6], #16
    vfma.f32 q2, q4, q5
    vldrw.u32 q5, [r7], #16
    vfma.f32 q3, q4, q5
    letp    lr, 1b
    @ Stored interleaved, each register of the stack has one lane of all four.
2:  sub     sp, #64
    mov     r0, sp
.irp part, 0, 1, 2, 3
    vst4\part\().32 {q0, q1, q2, q3}, [r0]
.endr
    vldrw.u32 q0, [r0]
.irp at, 16, 32, 48
    vldrw.u32 q1, [r0, #\at]
    vadd.f32 q0, q0, q1
.endr
    vstrw.32 q0, [r2]
    add     sp, #64
    vpop    {d8-d11}
    pop     {r4-r7, pc}
