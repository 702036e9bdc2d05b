"""Makes copies of a solution that each have one small change."""

import ast
import copy
from collections.abc import Iterator

SWAPS: dict[type, type] = {
    ast.Add: ast.Sub,
    ast.Sub: ast.Add,
    ast.Mult: ast.Div,
    ast.Div: ast.Mult,
    ast.FloorDiv: ast.Mod,
    ast.Mod: ast.FloorDiv,
    ast.Pow: ast.Mult,
    ast.MatMult: ast.Mult,
    ast.Eq: ast.NotEq,
    ast.NotEq: ast.Eq,
    ast.Is: ast.IsNot,
    ast.IsNot: ast.Is,
    ast.Lt: ast.LtE,
    ast.LtE: ast.Lt,
    ast.Gt: ast.GtE,
    ast.GtE: ast.Gt,
    ast.And: ast.Or,
    ast.Or: ast.And,
}
LOOKALIKES = {
    "sin": "cos",
    "cos": "sin",
    "mean": "sum",
    "sum": "mean",
    "tril": "triu",
    "ones": "zeros",
    "zeros": "ones",
    "reshape": "view",
    "argmax": "argmin",
}
TENSOR_MISTAKES = [
    "({}).detach()",
    "({}).mT",
    "({}) * 1.01",
    "({}).half().float()",
    "({}).cpu()",
    "({}).float()",
    "({}).double()",
    "({}).squeeze()",
]
NOT_TENSORS = {"torch", "F", "nn", "np", "math", "self", "super()"}


def mutants(text: str) -> dict[str, str]:
    """Each mutant's text, by the line that it changes: `before -> after`."""
    tree = ast.parse(text)
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef | ast.ClassDef) and ast.get_docstring(node):
            node.body = node.body[1:] or [ast.Pass()]
    original, found = ast.unparse(tree), dict[str, str]()
    for index, node in enumerate(_sites(tree)):
        for replacement in _changes(node):
            changed = copy.deepcopy(tree)
            mutant = ast.unparse(_Replace(_sites(changed)[index], replacement).visit(changed))
            for before, after in zip(original.split("\n"), mutant.split("\n"), strict=False):
                if before != after:
                    change = f"{before.strip()} -> {after.strip()}"
                    while found.setdefault(change, mutant) != mutant:  # the line comes twice
                        change = f"again: {change}"
                    break
    return found


def _sites(tree: ast.Module) -> list[ast.AST]:
    """All that functions do and default to, except the wording of errors."""
    nodes: list[ast.AST] = []
    for function in ast.walk(tree):
        if isinstance(function, ast.FunctionDef):
            roots = [*function.body, *function.args.defaults]
            nodes += [node for root in roots for node in ast.walk(root)]
    raises = [node for node in nodes if isinstance(node, ast.Raise) and node.exc]
    wording = {id(part) for node in raises for part in ast.walk(node) if part is not node}
    return [node for node in nodes if id(node) not in wording]


def _changes(node: ast.AST) -> Iterator[ast.AST]:
    def but(**fields: object) -> ast.AST:
        return type(node)(**vars(node) | fields)

    match node:
        case ast.Constant(value=bool(value)):
            yield ast.Constant(not value)
        case ast.Constant(value=int(value)):  # axes too
            yield from (ast.Constant(value + step) for step in (1, -1))
        case ast.Constant(value=float(value)):
            yield ast.Constant(value * 2 or 0.5)
        case ast.BinOp(op=op) | ast.BoolOp(op=op) | ast.AugAssign(op=op) if type(op) in SWAPS:
            yield but(op=SWAPS[type(op)]())
        case ast.Compare(ops=[op]) if type(op) in SWAPS:
            yield but(ops=[SWAPS[type(op)]()])
        case ast.UnaryOp(operand=operand):
            yield operand
        case ast.Attribute(attr="T" | "mT", value=value):
            yield value
        case ast.Attribute(attr=name) if name in LOOKALIKES:
            yield but(attr=LOOKALIKES[name])
        case ast.Call(func=func, keywords=keywords):
            for dropped in keywords:
                yield but(keywords=[keyword for keyword in keywords if keyword is not dropped])
            if isinstance(func, ast.Attribute) and ast.unparse(func.value) not in NOT_TENSORS:
                yield func.value  # the method is not called
        case ast.Expr() | ast.Raise():
            yield ast.Pass()
        case ast.Assign(value=value) | ast.Return(value=ast.expr() as value):
            for mistake in TENSOR_MISTAKES:
                yield but(value=ast.parse(mistake.format(ast.unparse(value)), mode="eval").body)


class _Replace(ast.NodeTransformer):
    def __init__(self, old: ast.AST, new: ast.AST) -> None:
        self.old, self.new = old, new

    def visit(self, node: ast.AST) -> ast.AST:
        return self.new if node is self.old else self.generic_visit(node)
