"""Conditional means and joint laws. A mean given G is a plain mean over a seed, so the other theories work inside it.

calculus        one normal form for all means, which is tried before the rest
present         terms at the present outcome, and their means
congruence      rewriting under every operator and binder
agreement       two outcomes that agree on some values agree on whatever is a function of those
information     what is given, in a term or in the hypotheses
laws            means of variables that have one law
normal_forms    taking out what is known, dropping what is independent, and the tower rule
usual           the outcome at which all such facts in sight hold
plain           a goal there, as one on plain means
unfolding       names for conditional means
premises        the premises of a lemma, where some hold almost surely
averages        the means of almost sure hypotheses
mean_sequences  those means, as members of real sequences
choices         what to condition on
towers          a goal on means, from one given something
processes       a goal about a late time, step by step
stopping        random times
maxima          Ville's inequality and Doob's
goals           the entry points
exchanges       joint laws that are the same
theorems        a theorem, at values held fixed or given something
unions          countable unions
products        products and exponentials of a process, one factor at a time
"""
