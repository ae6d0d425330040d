@ Uniform values from PCG32, two at a time. r0 points at a Draws, whose state it moves on.
@
@ r1, r2   the state, low word first, in turns with r3 and r12
@ r4, r5   the increment
@ r6, r8   the multiplier
@ r9, r10  the next value, and the end
@ s4 to s7 low, the width, the greatest value, and 2^-24

@ Sets \value to the top 24 bits of a state's word, and \next_low and \next_high to the next state.
.macro draw value, low, high, next_low, next_high
    lsl lr, \high, #5
    eor lr, lr, \low, lsr #27
    eor lr, lr, \high, lsr #13
    lsr \next_low, \high, #27
    ror lr, lr, \next_low
    lsr lr, lr, #8
    vmov \value, lr
    vcvt.f32.u32 \value, \value
    mla \next_high, \low, r8, r5
    mla \next_high, \high, r6, \next_high
    mov \next_low, r4
    umlal \next_low, \next_high, \low, r6
.endm

.macro each instruction, other
.irp value, s0, s1
    \instruction \value, \value, \other
.endr
.endm

    push {r4-r6, r8-r10}
    ldmia r0, {r1, r2, r4-r6, r8-r10}
    add lr, r0, #32
    vldmia lr, {s4-s7}

1:  draw s0, r1, r2, r3, r12
    draw s1, r3, r12, r1, r2
    each vmul.f32, s7
    each vmul.f32, s5
    each vadd.f32, s4
.irp value, s0, s1
    vcmp.f32 s6, \value
    vmrs APSR_nzcv, fpscr
    it mi
    vmovmi.f32 \value, s6
.endr
    vstmia r9!, {s0-s1}
    cmp r9, r10
    bne 1b

    stmia r0, {r1, r2}
    pop {r4-r6, r8-r10}

.purgem draw
.purgem each
