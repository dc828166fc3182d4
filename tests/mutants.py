"""Every way to make one small slip in a function's source."""

import ast

OPERATORS = {
    ast.Lt: [ast.LtE, ast.Gt],
    ast.LtE: [ast.Lt, ast.GtE],
    ast.Gt: [ast.GtE, ast.Lt],
    ast.GtE: [ast.Gt, ast.LtE],
    ast.Eq: [ast.NotEq],
    ast.NotEq: [ast.Eq, ast.Gt],
    ast.In: [ast.NotIn],
    ast.NotIn: [ast.In],
    ast.Add: [ast.Sub],
    ast.Sub: [ast.Add],
    ast.Mult: [ast.Add],
    ast.Div: [ast.FloorDiv],
    ast.FloorDiv: [ast.Div],
    ast.BitAnd: [ast.BitOr],
    ast.And: [ast.Or],
    ast.Or: [ast.And],
}
TWINS = [
    *("x y", "i j", "a b", "c d", "min max", "all any", "ball other", "low high", "near far", "enter leave"),
    *("left bottom", "right top", "xmin ymin", "x0 y0", "x1 y1", "mean_x mean_y", "gap_x gap_y", "mask_a mask_b"),
]
TWIN_OF = {one: other for twins in map(str.split, TWINS) for one, other in (twins, twins[::-1])}


def replacements(node):
    """A changed comparison, sign, index or name, or a dropped case."""
    for operator in OPERATORS.get(type(node), ()):
        yield operator()
    match node:
        case ast.Constant(bool(value)):
            yield ast.Constant(not value)
        case ast.Constant(int(value) | float(value)):
            yield from (ast.Constant(value + 1), ast.Constant(value - 1))
        case ast.Name(name, ast.Load()) if name in TWIN_OF:
            yield ast.Name(TWIN_OF[name], ast.Load())
        case ast.BoolOp(values=values):
            yield from (ast.BoolOp(node.op, values[:k] + values[k + 1 :]) for k in range(len(values)))
        case ast.If() | ast.IfExp():
            yield from (type(node)(ast.Constant(always), node.body, node.orelse) for always in (True, False))
        case ast.Call(ast.Name("sorted"), [items, *_]):
            yield items


def mutants(source):
    """The source of each mutant, and the line that differs."""
    original = ast.unparse(ast.parse(source))
    tree = ast.parse(original)
    for node in list(ast.walk(tree)):
        for field, value in ast.iter_fields(node):
            children = value if isinstance(value, list) else [value]
            for k, child in enumerate(children):
                for new in replacements(child):
                    setattr(node, field, [*children[:k], new, *children[k + 1 :]] if children is value else new)
                    mutant = ast.unparse(tree)
                    yield mutant, " ".join(set(mutant.splitlines()) - set(original.splitlines())).strip()
                setattr(node, field, value)
