@ r0: the output. r1: the left operand. r2: the right one. r3: their length.
@ FORM 0 to 2 add, subtract or multiply rows, and 3 to 5 a row and one element. 6 adds that product to
@ the output. 7 is ReLU, and 8 leaky ReLU with that slope. Both go by the bits, so NaN passes.
    push    {lr}
.if FORM >= 3 && FORM != 7
    ldr     r2, [r2]
.endif
.if FORM >= 7
    movs    r12, #0xff000000
    orr     r12, r12, #0x800000
.endif
    dlstp.32 lr, r3
1:  vldrw.u32 q0, [r1], #16
.if FORM < 3
    vldrw.u32 q1, [r2], #16
.endif
.if FORM == 0
    vadd.f32 q0, q0, q1
.elseif FORM == 1
    vsub.f32 q0, q0, q1
.elseif FORM == 2
    vmul.f32 q0, q0, q1
.elseif FORM == 3
    vadd.f32 q0, q0, r2
.elseif FORM == 4
    vsub.f32 q0, q0, r2
.elseif FORM == 5
    vmul.f32 q0, q0, r2
.elseif FORM == 6
    vmul.f32 q0, q0, r2
    vldrw.u32 q1, [r0]
    vadd.f32 q0, q1, q0
.else
    @ As integers, the negative floats are those up to minus infinity.
    vpt.s32 le, q0, r12
.if FORM == 7
    veort   q0, q0, q0
.else
    vmult.f32 q0, q0, r2
.endif
.endif
    vstrw.32 q0, [r0], #16
    letp    lr, 1b
    pop     {pc}
