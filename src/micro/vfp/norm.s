@ Layer normalisation of r3 neighbours, at least one, from r1 to r0. Weights start at r2 and biases at r12,
@ and lr holds the bits of epsilon.
@
@ r4, r5     x, and the elements that are left
@ s12, s13   the first mean, and what it rounded away
@ s14, s15   the scale, and the length

@ Runs `action` on four elements of x at a time, and then on one.
.macro each_element action
    mov r4, r1
    subs r5, r3, #4
    bcc 2f
1:  \action s0-s3, s4-s7, s8-s11, s0, s4, s8, s1, s5, s9, s2, s6, s10, s3, s7, s11
    subs r5, #4
    bcs 1b
2:  adds r5, #4
    beq 4f
3:  \action s0, s4, s8, s0, s4, s8
    subs r5, #1
    bne 3b
4:
.endm

.macro add_x x, unused:vararg
    vadd.f32 s12, s12, \x
.endm
.macro less_mean x, unused:vararg
    vsub.f32 \x, \x, s12
.endm
.macro square x, square, unused
    vmul.f32 \square, \x, \x
.endm
.macro add_both x, square, unused
    vadd.f32 s13, s13, \x
    vadd.f32 s14, s14, \square
.endm
.macro less_rest x, unused:vararg
    vsub.f32 \x, \x, s13
.endm
.macro scale x, unused:vararg
    vmul.f32 \x, \x, s14
.endm
.macro weigh x, weight, unused
    vmul.f32 \x, \x, \weight
.endm
.macro shift x, unused, bias
    vadd.f32 \x, \x, \bias
.endm

.macro sum xs, weights, biases, each:vararg
    vldmia r4!, {\xs}
    across add_x, \each
.endm

.macro moments xs, weights, biases, each:vararg
    vldmia r4!, {\xs}
.irp step, less_mean, square, add_both
    across \step, \each
.endr
.endm

.macro results xs, weights, biases, each:vararg
    vldmia r4!, {\xs}
    vldmia r2!, {\weights}
    vldmia r12!, {\biases}
.irp step, less_mean, less_rest, scale, weigh, shift
    across \step, \each
.endr
    vstmia r0!, {\xs}
.endm

    push {r4, r5}
    movs r4, #0
    vmov d6, r4, r4
    vmov d7, r4, r3
    vcvt.f32.u32 s15, s15
    each_element sum
    vdiv.f32 s12, s12, s15
    each_element moments
    vdiv.f32 s13, s13, s15
    vdiv.f32 s14, s14, s15
    vmul.f32 s0, s13, s13
    vmov s1, lr
    vsub.f32 s14, s14, s0
    vmov.f32 s2, #1.0
    vcmp.f32 s14, #0
    vmrs APSR_nzcv, fpscr
    ite mi                          @ rounding can leave the variance below 0
    vmovmi.f32 s14, s1
    vaddpl.f32 s14, s14, s1
    vsqrt.f32 s14, s14
    vdiv.f32 s14, s2, s14
    each_element results
    pop {r4, r5}

.irp name, each_element, across, add_x, less_mean, square, add_both, less_rest, scale, weigh, shift, sum, moments, results
.purgem \name
.endr
