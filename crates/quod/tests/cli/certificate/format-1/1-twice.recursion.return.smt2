(set-info :status unsat)
(set-logic QF_BV)
(assert (and true (or false false)))
(check-sat)
; Quod replaces this file only while it is unchanged: quod_0caccec371d9a05a
