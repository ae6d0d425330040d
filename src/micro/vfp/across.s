@ Applies `step` to each three registers in turn. The file that uses it purges it.
.macro across step, first, second, third, others:vararg
    \step \first, \second, \third
.ifnb \others
    across \step, \others
.endif
.endm
