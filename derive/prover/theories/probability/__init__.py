"""Expectations and probabilities.

outcomes                         reasoning at one outcome, with the events of probability 1
integrability, ranges, choices   that an expectation is finite
independence, laws               means of products; means from a law
unions, events, moments          the union bound; Markov's inequality and its kin
mgf, chernoff                    bounds on the moment generating function, and what follows from them
"""
