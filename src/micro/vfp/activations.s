@ Maps r2 elements, at least one, from r1 to r0, which move on by r5 and r4 bytes. lr has the bits of
@ the parameter, and r12 points at the constants of exp, for s17 to s29.
@
@ With SOFTMAX, each result is exp(x - parameter), and r0 returns the bits of their sum. Without it,
@ r3 is the activation, in the order of its enum.

@ From s0, which is at most 0 or NaN, gives s1 = 2^n and s2 = exp(r) - 1 as `parts::exp` does. It
@ leaves the flags at `mi` if s0 is below the least exponent.
.macro split
    vcmp.f32 s0, s17
    vmrs APSR_nzcv, fpscr
    it mi
    vmovmi.f32 s0, s17
    vmul.f32 s1, s0, s18
    vadd.f32 s1, s1, s19
    vsub.f32 s2, s1, s19            @ n
    vmov r12, s1
    vmul.f32 s3, s2, s20
    vmul.f32 s2, s2, s21
    vadd.f32 s0, s3, s0
    lsl r12, r12, #23
    vadd.f32 s0, s2, s0             @ r
    vmov s1, r12
    vmul.f32 s3, s0, s0
    vmul.f32 s4, s3, s22            @ the odd powers of the series, and in s2 the even ones
    vmul.f32 s2, s3, s23
    vadd.f32 s4, s4, s24
    vadd.f32 s2, s2, s25
    vmul.f32 s4, s4, s3
    vmul.f32 s2, s2, s3
    vadd.f32 s4, s4, s26
    vadd.f32 s2, s2, s27
    vmul.f32 s4, s4, s0
    vadd.f32 s2, s4, s2
    vmul.f32 s2, s3, s2
    vadd.f32 s2, s2, s0
.endm

@ After `split`, gives s0 = exp(s0).
.macro finish_exp
    vadd.f32 s2, s2, s28
    ite pl
    vmulpl.f32 s0, s1, s2
    vmovmi.f32 s0, s29
.endm

@ Leaves the flags at `mi` if \x is negative.
.macro test x
    vcmp.f32 \x, #0
    vmrs APSR_nzcv, fpscr
.endm

.macro leaky x
    test \x
    it mi
    vmulmi.f32 \x, \x, s16
.endm

.macro take to
    vldr \to, [r1]
    add r1, r5
.endm

.macro give from, loop
    subs r2, #1
    vstr \from, [r0]
    add r0, r4
    bne \loop
.endm

    vpush {d8-d14}
    vmov s16, lr
    vldmia r12, {s17-s29}

.if SOFTMAX
    vmov.f32 s5, s29
1:  vldr s0, [r1]
    vsub.f32 s0, s0, s16
    add r1, r5
    split
    finish_exp
    vadd.f32 s5, s5, s0
    give s0, 1b
    vmov r0, s5

.else
    subs r3, #2
    beq 3f
    bgt 4f
    adds r3, #1
    beq 2f

1:  take s0                         @ ReLU, whose neighbours go to pairs.s
    test s0
    it mi
    vmovmi.f32 s0, s29
    give s0, 1b
    b 9f

2:  cmp r4, #4                      @ leaky ReLU, of neighbours four at a time
    it eq
    cmpeq r5, #4
    bne 22f
    b 21f
20: vldmia r1!, {s0-s3}
.irp x, s0, s1, s2, s3
    leaky \x
.endr
    vstmia r0!, {s0-s3}
21: subs r2, #4
    bcs 20b
    adds r2, #4
    beq 9f
22: take s0
    leaky s0
    give s0, 22b
    b 9f

3:  take s0                         @ ELU
    test s0
    bpl 31f
    bl 8f
    vmul.f32 s2, s1, s2
    vsub.f32 s1, s1, s28
    vadd.f32 s0, s2, s1
    vmul.f32 s0, s0, s16
31: give s0, 3b
    b 9f

4:  cmp r3, #1
    bne 5f
41: take s5                         @ sigmoid
    vabs.f32 s0, s5
    vneg.f32 s0, s0
    bl 8f
    finish_exp
    test s5
    vadd.f32 s1, s28, s0
    it pl
    vmovpl.f32 s0, s28
    vdiv.f32 s0, s0, s1
    give s0, 41b
    b 9f

5:  take s5                         @ tanh
    vabs.f32 s0, s5
    vneg.f32 s0, s0
    vadd.f32 s0, s0, s0
    bl 8f
    vmul.f32 s2, s1, s2
    vsub.f32 s1, s1, s28
    vadd.f32 s3, s28, s28
    vadd.f32 s0, s2, s1
    test s5
    vadd.f32 s1, s0, s3
    it pl
    vsubpl.f32 s0, s29, s0
    it ne
    vdivne.f32 s5, s0, s1
    give s5, 5b
    b 9f

8:  split
    bx lr
.endif

9:  vpop {d8-d14}

.irp name, split, finish_exp, test, leaky, take, give
.purgem \name
.endr
