"""Expectations and probabilities.

integrability, ranges   that an expectation is finite
constants               what sure facts say of constants and of means
events, choices         the events of a goal; the values that a maximum or a random index picks from
independence, laws      means of products; means from a law
unions, tails           the union bound; Markov's inequality and its kin
mgf, chernoff           bounds on the moment generating function, and what follows from them
"""
