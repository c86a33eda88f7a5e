"""Gradient descent on a smooth convex function comes within O(1/T) of its value at any point, such as a minimiser."""

from derive import Theorem, chain, for_any, have

smooth_descent_rate = Theorem(
    "smooth_descent_rate",
    title="Gradient descent on a smooth convex function",
    let={"f": "real[vectors(d)]", "x": "real[T+1,d]", "g": "real[T,d]", "xstar": "real[d]"},
    define={"Phi[t]": "t*(f(x[t]) - f(xstar)) + L/2*norm(x[t] - xstar)**2"},
    given={
        "curvature": "L > 0",
        "convexity": "convex(f)",
        "smoothness": "smooth(f, L)",
        "gradients": "all(gradient(g[t], f, x[t]) for t in range(T))",
        "steps": "all(x[t + 1] == x[t] - g[t]/L for t in range(T))",
    },
    claim="f(x[T]) - f(xstar) <= L*norm(x[0] - xstar)**2/(2*T)",
    proof=[
        for_any(
            "t: index[T]",
            chain("f(x[t + 1])", name="descent")
            .le("f(x[t]) + inner(g[t], x[t + 1] - x[t]) + L/2*norm(x[t + 1] - x[t])**2", by=["smoothness", "gradients"])
            .eq("f(x[t]) - norm(g[t])**2/(2*L)", by=["steps", "curvature"]),
            have("f(x[t]) - f(xstar) <= inner(g[t], x[t] - xstar)", by=["convexity", "gradients"], name="tangent"),
            chain("f(x[t + 1]) - f(xstar)", name="progress")
            .le("inner(g[t], x[t] - xstar) - norm(g[t])**2/(2*L)", by=["descent", "tangent"])
            .eq("L/2*(norm(x[t] - xstar)**2 - norm(x[t + 1] - xstar)**2)", by=["steps", "curvature"]),
            have("t*f(x[t + 1]) <= t*f(x[t])", by=["descent", "curvature"], name="monotone"),
            have("Phi[t + 1] <= Phi[t]", by=["progress", "monotone"]),
            name="potential",
        ),
        chain("Phi[T] - Phi[0]").eq("sum(Phi[t + 1] - Phi[t] for t in range(T))", by=[]).le("0", by="potential"),
        have("T*(f(x[T]) - f(xstar)) <= L/2*norm(x[0] - xstar)**2"),
    ],
)
