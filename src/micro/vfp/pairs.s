@ out = lhs `operation` rhs for r3 neighbours of each, at r0, r1 and r2. With REPEATS, rhs is one
@ element. With SCALES, it is first multiplied by the float in r12. The caller defines `operation`.

.macro apply_each lhs, rhs, others:vararg
.if REPEATS
    operation \lhs, s8
.else
    operation \lhs, \rhs
.endif
.ifnb \others
    apply_each \others
.endif
.endm

.if REPEATS
    vldr s8, [r2]
.elseif SCALES
    vpush {d8}
    vmov s16, r12
.endif
    subs r3, #8
    bcc 2f
1:  vldmia r1!, {s0-s7}
.if !REPEATS
    vldmia r2!, {s8-s15}
.endif
.if SCALES
.irp rhs, s8, s9, s10, s11, s12, s13, s14, s15
    vmul.f32 \rhs, \rhs, s16
.endr
.endif
    apply_each s0, s8, s1, s9, s2, s10, s3, s11, s4, s12, s5, s13, s6, s14, s7, s15
    vstmia r0!, {s0-s7}
    subs r3, #8
    bcs 1b
2:  adds r3, #8
    beq 4f
3:
.if !REPEATS
    vldmia r2!, {s8}
.endif
.if SCALES
    vmul.f32 s8, s8, s16
.endif
    vldmia r1!, {s0}
    operation s0, s8
    subs r3, #1
    vstmia r0!, {s0}
    bne 3b
4:
.if SCALES
    vpop {d8}
.endif

.purgem apply_each
.purgem operation
