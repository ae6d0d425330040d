@ Arithmetic on r3 neighbours, at least one, in the rows at r0 (out), r1 (lhs) and r2 (rhs). FORM is
@
@ 0   out = lhs `operation` rhs, which the caller defines
@ 1   the same, with one element of rhs
@ 2   out += lhs * rhs, with one element of rhs
@ 3   out = the dot product of lhs and rhs, in one element
@ 4   out += that
@ 5   out = lhs
@ 6   out = one element of lhs
@ 7   out = relu(lhs)
@
@ In 2 to 4, where a burst takes s0 to s15, the factor or the sum waits in s16.

.macro each_pair action, lhs, rhs, others:vararg
    \action \lhs, \rhs
.ifnb \others
    each_pair \action, \others
.endif
.endm

.macro each_column action
    each_pair \action, s0, s8, s1, s9, s2, s10, s3, s11, s4, s12, s5, s13, s6, s14, s7, s15
.endm

.macro with_scalar lhs, unused
.if FORM == 2
    operation \lhs, s16
.else
    operation \lhs, s8
.endif
.endm

.macro relu lhs, unused
    vcmp.f32 \lhs, #0
    vmrs APSR_nzcv, fpscr
    it mi
    vmovmi.f32 \lhs, s8
.endm

.macro add_to lhs, rhs
    vadd.f32 \lhs, \lhs, \rhs
.endm

@ A product is added after the next one is made, so that no instruction waits.
.macro dot_terms before, lhs, rhs, others:vararg
    operation \lhs, \rhs
    add_to s16, \before
.ifnb \others
    dot_terms \lhs, \others
.else
    subs r3, #8
    add_to s16, \lhs
.endif
.endm

.set IS_DOT, FORM == 3 || FORM == 4
.if FORM == 1
    vldr s8, [r2]
.elseif FORM == 2
    vldr s16, [r2]
.elseif IS_DOT
    mov r12, #0
    vmov s16, r12
.elseif FORM == 6
    ldr r12, [r1]
.irp pair, d0, d1, d2, d3
    vmov \pair, r12, r12
.endr
    b 6f
5:  vstmia r0!, {s0-s7}
    vstmia r0!, {s0-s7}
    vstmia r0!, {s0-s7}
6:  subs r3, #24
    bcs 5b
    adds r3, #24
.elseif FORM == 7
    movs r2, #0
    vmov s8, r2
.endif
    subs r3, #8
    bcc 2f

1:
.if FORM != 6
    vldmia r1!, {s0-s7}
.endif
.if FORM == 0
    vldmia r2!, {s8-s15}
    each_column operation
.elseif FORM == 1
    each_column with_scalar
.elseif FORM == 2
    each_column with_scalar
    vldmia r0, {s8-s15}
    each_column add_to
.elseif FORM == 7
    each_column relu
.endif
.if IS_DOT
    vldmia r2!, {s8-s15}
    operation s0, s8
    dot_terms s0, s1, s9, s2, s10, s3, s11, s4, s12, s5, s13, s6, s14, s7, s15
.else
    subs r3, #8
    vstmia r0!, {s0-s7}
.endif
    bcs 1b

2:
    adds r3, #8
    beq 4f
3:
.if FORM != 6
    vldmia r1!, {s0}
.endif
.if FORM == 1 || FORM == 2
    with_scalar s0
.elseif FORM < 5
    vldmia r2!, {s1}
    operation s0, s1
.elseif FORM == 7
    relu s0
.endif
.if FORM == 2
    vldr s1, [r0]
    add_to s0, s1
.endif
    subs r3, #1
.if IS_DOT
    add_to s16, s0
.else
    vstmia r0!, {s0}
.endif
    bne 3b
4:
.if FORM == 4
    vldr s0, [r0]
    add_to s16, s0
.endif
.if IS_DOT
    vstr s16, [r0]
.endif

.irp name, operation, each_pair, each_column, with_scalar, relu, add_to, dot_terms
.purgem \name
.endr
