@ r0: the factors. r1: their number. r2: x. r3: the sums. Their width is on the stack.
@ A block of x stays in s16 to s31, and the factor in s15. A row goes through s0 to s11 in three bursts.
.altmacro
.macro several op, base, first, last
    \op     \base, {{s\first-s\last}}
.endm
.macro stored first, last
    vstmia  r12!, {{s\first-s\last}}
.endm
.macro three op, to, left, right
    \op     s\to, s\left, s\right
.endm
.macro burst first, count
    .set lane, 0
    .rept \count
        three vmul.f32, %(6+lane), %(16+\first+lane), 15
        .set lane, lane + 1
    .endr
    several vldmia, r12, 0, %(\count-1)
    .set lane, 0
    .rept \count
        three vadd.f32, %(lane), %(lane), %(6+lane)
        .set lane, lane + 1
    .endr
    stored  0, %(\count-1)
.endm
    push    {{r4-r7, lr}}
    ldr     r4, [sp, #20]
    vpush   {{s16-s31}}
    add     r1, r0, r1, lsl #2
    lsrs    r5, r4, #4
9:  vldmia  r2!, {{s16-s31}}
    mov     r6, r0
    mov     r7, r3
1:  ldr     lr, [r6], #4
    mov     r12, r7
    add     r7, r7, r4, lsl #2
    vmov    s15, lr
    lsls    lr, lr, #1
    beq     2f
    burst   0, 6
    burst   6, 5
    burst   11, 5
2:  cmp     r6, r1
    bne     1b
    adds    r3, #64
    subs    r5, #1
    bne     9b
    vpop    {{s16-s31}}
    pop     {{r4-r7, pc}}
.noaltmacro
.irp name, several, stored, three, burst
.purgem \name
.endr
