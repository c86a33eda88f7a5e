"""The setting of the results on a fair coin: S[n] counts the heads among the first n tosses."""

LET = {"Y": "random[naturals]", "n": "int"}
HEADS = {"S[n]": "sum(Y[i] for i in range(n))"}
TOSSES = {
    "independence": "independent(Y)",
    "values": "all(Y[i] == 0 or Y[i] == 1 for i in naturals)",
    "fairness": "all(P(Y[i] == 1) == 1/2 for i in naturals)",
}
