"""What gets mixed up with what."""

import ast

OPERATORS: dict[type, list[type]] = {
    ast.Add: [ast.Sub, ast.Mult],
    ast.Sub: [ast.Add, ast.Div],
    ast.Mult: [ast.Div, ast.Add, ast.MatMult, ast.Pow, ast.Sub],
    ast.Div: [ast.Mult, ast.FloorDiv, ast.Sub],
    ast.FloorDiv: [ast.Div, ast.Mod],
    ast.Mod: [ast.FloorDiv],
    ast.Pow: [ast.Mult],
    ast.MatMult: [ast.Mult],
    ast.BitXor: [ast.Pow],
    ast.BitAnd: [ast.BitOr],
    ast.BitOr: [ast.BitAnd],
    ast.And: [ast.Or],
    ast.Or: [ast.And],
    ast.Lt: [ast.LtE, ast.Gt, ast.GtE, ast.Eq],
    ast.LtE: [ast.Lt, ast.GtE, ast.Gt, ast.Eq],
    ast.Gt: [ast.GtE, ast.Lt, ast.LtE, ast.Eq, ast.NotEq],
    ast.GtE: [ast.Gt, ast.LtE, ast.Lt, ast.Eq],
    ast.Eq: [ast.NotEq, ast.LtE, ast.GtE, ast.Lt, ast.Gt],
    ast.NotEq: [ast.Eq, ast.Gt, ast.Lt],
    ast.Is: [ast.Eq, ast.IsNot],
    ast.IsNot: [ast.NotEq, ast.Is],
    ast.In: [ast.NotIn, ast.Eq],
    ast.NotIn: [ast.In, ast.NotEq],
}
FAMILIES = """
    sum mean max min norm | mean median | min argmin | max argmax amax | argmin argmax | amin amax | minimum maximum
    minimum min | maximum max | std var | sin cos | tanh sigmoid relu | Tanh Sigmoid ReLU GELU Identity | gelu relu
    softmax log_softmax | floor ceil round int | log log2 log10 exp log1p | sqrt square abs | zeros ones empty
    zeros_like ones_like | any all | sort argsort | append extend | percentile quantile | cat stack | concatenate stack
    vstack hstack column_stack | reshape permute transpose | cumsum cumprod | radians degrees | deg2rad rad2deg
    choice permutation | rand randn | rand_like randn_like | random standard_normal | uniform normal | sf cdf pdf
    solve lstsq | inv pinv | dot outer | train eval | MaxPool2d AvgPool2d | max_pool2d avg_pool2d | fliplr flipud
    keys values items | copy deepcopy | detach clone | numpy item | logical_and logical_or | range len | arctan arctan2
    binary_cross_entropy binary_cross_entropy_with_logits | triu tril | repeat tile | size shape | inf nan
"""
SIBLINGS: dict[str, list[str]] = {}
for _family in (family.split() for line in FAMILIES.splitlines() for family in line.split("|")):
    for _name in _family:
        SIBLINGS[_name] = list(
            dict.fromkeys([*SIBLINGS.get(_name, []), *(each for each in _family if each != _name)])
        )

_ALONG = """sum mean max min amax amin std var norm argmax argmin median cumsum any all prod softmax log_softmax
    logsumexp stack cat concatenate sort argsort flip roll squeeze ptp take"""
OPTIONS: dict[str, list[str]] = {  # the keywords that a call may lack
    **{name: ["axis=0", "axis=1", "axis=-1", "keepdims=True"] for name in _ALONG.split()},
    **{name: ["axis=0", "axis=1", "keepdims=True", "ddof=1", "correction=0"] for name in ("std", "var")},
    **{name: ["padding=1", "stride=2", "bias=False"] for name in ("Conv2d", "conv2d")},
    **{
        name: ["dtype=float", "dtype=int", "dtype=bool"]
        for name in ("array", "zeros", "ones", "zeros_like", "full")
    },
    "choice": ["replace=False"],
    "DataLoader": ["shuffle=True"],
    "integers": ["endpoint=True"],
    "linspace": ["endpoint=False"],
    "meshgrid": ["indexing='ij'"],
    "sorted": ["reverse=True"],
    "vander": ["increasing=True"],
    "enumerate": ["start=1"],
    "cov": ["rowvar=False"],
    "svd": ["full_matrices=False"],
    "flatten": ["start_dim=1"],
}
# What an expression `e` may lack. The first few suit any; the rest need an array.
WRAPPERS = [
    "e + 1",
    "e - 1",
    "-e",
    "e * 2",
    "e / 2",
    "e ** 2",
    "e ** 0.5",
    "1 - e",
    "abs(e)",
    "len(e)",
    "list(e)",
]
WRAPPERS += ["e[::-1]", "e[0]", "e[-1]", "range(e)", "e * 100", "1 / e", "e // 2", "bool(e)"]
ARRAY_WRAPPERS = [
    "e.T",
    "e.copy()",
    "e.mean()",
    "e.sum()",
    "e[:, None]",
    "e[:, ::-1]",
    "e.clip(0, None)",
    "e * 1.0",
]
ARRAY_WRAPPERS += ["e * (3.141592653589793 / 180)", "e * (180 / 3.141592653589793)", "e * 3.141592653589793"]
ARRAY_WRAPPERS += ["e.clip(0, 1)", "__import__('copy').deepcopy(e)"]
TENSOR_WRAPPERS = ["e.clone()", "e.detach()", "e.flip(0)", "e.relu()", "e.exp()", "e.transpose(1, 2)", "e.mT"]
