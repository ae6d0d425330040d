@ r0: the output. r1: the input, q0. r2: the constants of `activate`. r3: the length.
@ FORM 0 is ELU, 1 the sigmoid and 2 tanh. Each starts from exp(-|x|), or for tanh exp(-2|x|), as
@ q2 * (1 + q1), where q2 is a power of two. r4 is 1.
@ Helium cannot divide, so this takes 1 / q3, for q3 from 1 to 2, by three of Newton's steps into q4.
.macro reciprocal
    movw    r12, #0x11c7
    movt    r12, #0x7ef3
    vdup.32 q4, r12
    vsub.i32 q4, q4, q3
.rept 3
    vdup.32 q5, r4
    vfms.f32 q5, q3, q4
    vfma.f32 q4, q4, q5
.endr
.endm
    push    {r4-r10, lr}
    vpush   {d8-d11}
    mov     r4, #0x3f800000
    dlstp.32 lr, r3
1:  vldrw.u32 q0, [r1], #16
    ldm     r2, {r3, r5-r9}
    vabs.f32 q1, q0
.if FORM == 2
    vadd.f32 q1, q1, q1
.endif
    vneg.f32 q1, q1
    @ Unlike "less", "greater" is false for NaN.
    vdup.32 q2, r5
    vpt.f32 gt, q2, q1
    vdupt.32 q1, r5
    vdup.32 q2, r7
    vfma.f32 q2, q1, r6
    vsub.f32 q3, q2, r7
    vfma.f32 q1, q3, r8
    vfma.f32 q1, q3, r9
    vshl.i32 q2, q2, #23
    add     r12, r2, #24
    ldm     r12, {r5-r10}
    vdup.32 q3, r5
    vfmas.f32 q3, q1, r6
    vfmas.f32 q3, q1, r7
    vfmas.f32 q3, q1, r8
    vfmas.f32 q3, q1, r9
    vfmas.f32 q3, q1, r10
    vmul.f32 q3, q3, q1
    vfma.f32 q1, q1, q3
.if FORM == 1
    vfma.f32 q2, q2, q1
    vadd.f32 q3, q2, r4
    reciprocal
    vpt.s32 lt, q0, zr
    vmult.f32 q4, q4, q2
.else
    @ q3 = exp - 1
    vsub.f32 q3, q2, r4
    vfma.f32 q3, q2, q1
.if FORM == 0
    vmov    q4, q0
    vpt.s32 lt, q0, zr
    vmult.f32 q4, q3, r3
.else
    vabs.f32 q1, q3
    mov     r12, #0x40000000
    vadd.f32 q3, q3, r12
    reciprocal
    vmul.f32 q4, q4, q1
    vpt.s32 lt, q0, zr
    vnegt.f32 q4, q4
.endif
.endif
    vstrw.32 q4, [r0], #16
    letp    lr, 1b
    vpop    {d8-d11}
    pop     {r4-r10, pc}
.purgem reciprocal
