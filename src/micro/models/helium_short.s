@ r0: x. r1: weights. r2: y. r3: the outputs.
@ x stays in q0 and q1, with zeros after it. A row's last load ends where the row does, so it starts
@ in the header or the pairs before, and x is placed to match. A row of one pair is too short for that,
@ and takes a predicate. r0 is a sum. A result that does not fit sets the flag Q.
    push    {{lr}}
.if PAIRS > 4
    vldrh.u16 q1, [r0], #16
.endif
.set LAST, (PAIRS - 1) % 4 + 1
.if LAST == 4
    vldrh.u16 q0, [r0]
.else
    .if PAIRS == 1
        movw r12, #0x000f
        vmsr p0, r12
        vpst
        vldrht.u16 q0, [r0]
    .else
        movw r12, #(0xffff << (4 * (4 - LAST))) & 0xffff
        vmsr p0, r12
        vpst
        vldrht.u16 q0, [r0, #-4 * (4 - LAST)]
    .endif
.endif
    movs    r0, #0
    msr     APSR_nzcvq, r0
    dls     lr, r3
1:  ldrd    r0, r3, [r1], #4 * (2 + PAIRS)
.if PAIRS > 4
    vldrh.u16 q2, [r1, #-4 * PAIRS]
    vmlava.s16 r0, q1, q2
.endif
.if PAIRS == 1
    vpst
    vldrht.u16 q2, [r1, #-4]
.else
    vldrh.u16 q2, [r1, #-16]
.endif
    vmlava.s16 r0, q0, q2
    asrs    r0, r3
.if RELU
    bic     r0, r0, r0, asr #31
.endif
    ssat    r0, #16, r0
    strh    r0, [r2], #2
    le      lr, 1b
    mrs     r0, APSR
    and     r0, r0, #1 << 27
    pop     {{pc}}
