"""A notebook's statements, indexed by name: which of them define a name, and which give it its value."""

import ast
import builtins
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import lru_cache

from cpsy_check.cases import Asked, Calling
from cpsy_check.reading.cells import MAX_CELLS, Cell, Unreadable
from cpsy_check.reading.statements import FUNCTIONS, Statement, filled_by, parse_cell, root_name

DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
IMPORTS = (ast.Import, ast.ImportFrom)
LOOPS = (ast.For, ast.While)
BRANCHES = (ast.If, ast.Try, ast.While, ast.Match)
BLANK = re.compile(r"raise NotImplementedError(\(\))?|(.*= *|return )?\.\.\.")
WRAPPERS = {"partial", "vectorize", "lru_cache", "cache", "jit", "script", "staticmethod"}


class Program:
    def __init__(
        self,
        cells: Sequence[Cell],
        exercises: Sequence[str] | Mapping[str, Calling] = (),
        modules: dict[str, str] | None = None,
        library: str = "",
        starter_text: Sequence[str] = (),
    ) -> None:
        """`modules` holds the source of the .py files that came with the notebook, by path, less the `.py`.

        `library` is the course's."""
        parsed = [parse_cell(cell) for cell in cells if cell.is_code]
        self.exercises, self.library = list(exercises), library
        callings = exercises.items() if isinstance(exercises, Mapping) else []
        self.in_place = {name: calling for name, calling in callings if calling.asked != Asked.FUNCTION}
        self.broken = [cell for cell in parsed if cell.syntax_error]
        self.cells, self.handed_in = cells, modules or {}
        self.modules = dict(self.handed_in)  # and those written with %%writefile
        for path, text, appends in (write for cell in parsed for write in cell.writes):
            if (name := path.removesuffix(".py")) != path:
                self.modules[name] = (self.modules.get(name, "") if appends else "") + text
        self.starter_text = starter_text
        self._starter = "\n".join(["", *starter_text, ""])
        self.statements = [statement for cell in parsed for statement in cell.statements]
        if len(self.statements) > MAX_CELLS:
            raise Unreadable(f"The notebook is past the limit of {MAX_CELLS:,} top-level statements.")
        self.position = {statement: index for index, statement in enumerate(self.statements)}
        self.cell_end = {statement.cell: index + 1 for index, statement in enumerate(self.statements)}
        self.touching: dict[str, list[Statement]] = defaultdict(list)
        self.defining: set[tuple[Statement, str]] = set()
        self._methods: set[str] = set()
        self._current: dict[str, Statement] = {}
        for statement in self.statements:
            self._index(statement)
        self.experimental = self._experimental_names()

    def _index(self, statement: Statement) -> None:
        filled = statement.fills | self._filled_through_calls(statement)
        for name in statement.binds | filled | {self._aliased(name) for name in filled} - {""}:
            self.touching[name].append(statement)
        self.defining |= {(statement, name) for name in statement.binds if self._defines(statement, name)}
        self._current |= dict.fromkeys(statement.binds, statement)
        if isinstance(statement.node, ast.ClassDef):
            self._methods |= {node.name for node in statement.node.body if isinstance(node, DEFINITIONS)}

    def _aliased(self, name: str) -> str:
        """`table`, after `name = table` or `name = table[0]`: filling one in changes the other."""
        node = self._current[name].node if name in self._current else None
        return root_name(node.value) if isinstance(node, ast.Assign) else ""

    def plain_names(self) -> list[str]:
        """The names of definitions and literal constants, which cost nothing to run."""
        return [
            name
            for name, statement in self._current.items()
            if (statement, name) in self.defining
            or (isinstance(statement.node, ast.Assign) and not statement.reads_now)
        ]

    def _defines(self, statement: Statement, name: str) -> bool:
        """Whether the name gets code (a def, class, import, lambda, alias or wrapper) and not data."""
        node = statement.node
        if not isinstance(node, ast.Assign | ast.AnnAssign):
            return name in statement.declares
        match node.value:
            case ast.Lambda():
                return True
            case ast.Name() | ast.Attribute():
                root = root_name(node.value)
                return root not in self._current or (self._current[root], root) in self.defining
            case ast.Call(function):
                function = function.func if isinstance(function, ast.Call) else function
                called = getattr(function, "attr", getattr(function, "id", ""))
                return called in WRAPPERS or _returns_function(self._function(function))
        return False

    def _function(self, node: ast.expr) -> ast.FunctionDef | None:
        """The notebook's own function that an expression names at this point."""
        statement = self._current.get(node.id) if isinstance(node, ast.Name) else None
        return statement.node if statement and isinstance(statement.node, ast.FunctionDef) else None

    def _filled_through_calls(self, statement: Statement) -> set[str]:
        """What `fill(table)`, `table.load()` or `@register` changes, where the notebook wrote that function."""
        node = statement.node
        lines = [node, *node.body] if isinstance(node, ast.For | ast.If | ast.With) else [node]
        calls = [
            line.value for line in lines if isinstance(line, ast.Expr) and isinstance(line.value, ast.Call)
        ]
        calls += [
            d if isinstance(d, ast.Call) else ast.Call(d, [], []) for d in getattr(node, "decorator_list", [])
        ]
        filled = set()
        for call in calls:
            if isinstance(call.func, ast.Attribute) and call.func.attr in self._methods:
                filled.add(root_name(call.func))
            function = self._function(call.func)
            if function and function.name not in self.exercises:
                inside = filled_by(function)
                filled |= inside & self._current[function.name].reads_later
                filled |= {
                    n for child in ast.walk(function) if isinstance(child, ast.Global) for n in child.names
                }
                filled |= {root_name(a) for a, p in zip(call.args, function.args.args) if p.arg in inside}
        return filled - {""}

    def _experimental_names(self) -> set[str]:
        """Names that come, however indirectly, from an answer, the course's data or a top-level loop."""
        readers = defaultdict(list)
        pending = list(self.exercises)
        for statement in self.statements:
            for name in statement.reads_now | statement.reads_later:
                readers[name].append(statement)
            packages = {module.partition(".")[0] for module in statement.imports}
            if isinstance(statement.node, LOOPS) or self.library in packages:
                pending += statement.binds
        found: set[str] = set()
        while pending:
            if (name := pending.pop()) not in found:
                found.add(name)
                pending += [bound for statement in readers[name] for bound in statement.binds]
        return found

    def is_given(self, part: Statement | Cell) -> bool:
        """Whether the starter has it, word for word."""
        return f"\n{part.source.strip()}\n" in self._starter

    def is_typed(self, source: str) -> bool:
        """Whether it is more than lines of one of the starter's cells, and blanks."""
        lines = {line for line in _code_lines(source) if not BLANK.fullmatch(line)}
        return bool(lines) and not any(lines <= _line_set(cell) for cell in self.starter_text)

    def is_blank(self, source: str) -> bool:
        """Whether it is the starter's code, with a blank that is still to be filled."""
        return any(map(BLANK.fullmatch, _code_lines(source))) and not self.is_typed(source)

    def is_stub(self, statement: Statement) -> bool:
        return is_stub(statement.node) or (
            isinstance(statement.node, DEFINITIONS) and self.is_blank(statement.source)
        )

    def is_untouched(self, stub: Statement) -> bool:
        """Whether a stub holds no code that the student typed."""
        if self.is_blank(stub.source):
            return True
        functions: list[ast.AST] = [*_functions(stub.node)]
        lines = [line for function in functions or [stub.node] for line in getattr(function, "body", [])]
        code = [
            line for line in lines if not isinstance(line, ast.Raise | ast.Pass) and not _is_constant(line)
        ]
        texts = stub.cell.source.split("\n")
        return is_stub(stub.node) and all(
            f"\n{texts[line.lineno - stub.cell.first_line]}\n" in self._starter for line in code
        )

    def definitions(self, name: str) -> list[Statement]:
        return [statement for statement in self.touching[name] if (statement, name) in self.defining]

    def answer(self, name: str) -> Statement | None:
        """The last definition that is not a stub; failing that a value that may be a function, or the stub."""
        definitions = self.definitions(name)
        written = [statement for statement in definitions if not self.is_stub(statement)]
        assigned = [
            statement
            for statement in self.touching[name]
            if name in statement.binds - statement.reads_now and isinstance(statement.node, ast.Assign)
        ]
        return next(reversed(written or assigned or definitions), None)

    def value_before(self, name: str, position: int) -> list[Statement]:
        """The statements that make `name` what it is just before `position`."""
        found: list[Statement] = []
        for statement in self.touching[name]:
            if self.position[statement] >= position:
                break
            found = self._after(found, statement, name)
        return found

    def value_at_end(self, name: str, answer: Statement) -> list[Statement]:
        """As after Run All, except that later experiments may not take over a name that the answer uses."""
        if name in self.exercises and (chosen := self.answer(name)):
            horizon, found = self.position[chosen] + 1, [chosen]
        else:
            horizon = self.cell_end[answer.cell]
            found = self.value_before(name, horizon)
        for statement in self.touching[name]:
            if self.position[statement] < horizon:
                continue
            if (statement, name) in self.defining:
                counts = name not in self.exercises
            elif not found:
                counts = not hasattr(builtins, name)
            elif name in statement.binds and (found[0], name) in self.defining:
                counts = False
            else:
                is_loop = isinstance(statement.node, LOOPS)
                loop_variable = is_loop and name in statement.binds - statement.reads_now
                is_experiment = loop_variable or (statement.reads_now - {name}) & self.experimental
                counts = not is_experiment or statement.cell is found[0].cell
            if counts:
                found = self._after(found, statement, name)
        return found

    def _after(self, found: list[Statement], statement: Statement, name: str) -> list[Statement]:
        is_module = bool(found) and isinstance(found[0].node, IMPORTS)
        if name not in statement.binds:
            return found if is_module else [*found, statement]
        # `import a.b` adds to `import a.c`, and a branch may leave the name as it was.
        adds = is_module and isinstance(statement.node, ast.Import) and not statement.node.names[0].asname
        return [*found, statement] if adds or isinstance(statement.node, BRANCHES) else [statement]


def is_stub(node: ast.AST) -> bool:
    """A def, or a class with a method, that ends in `raise NotImplementedError` without returning, or is empty."""
    if isinstance(node, ast.ClassDef):
        return any(is_stub(method) and isinstance(method.body[-1], ast.Raise) for method in _functions(node))
    if not isinstance(node, ast.FunctionDef):
        return False
    if all(isinstance(line, ast.Pass) or _is_constant(line) for line in node.body):
        return True
    last = node.body[-1]
    raises = isinstance(last, ast.Raise) and "NotImplementedError" in ast.dump(last)
    return raises and not any(isinstance(child, ast.Return | ast.Yield) for child in ast.walk(node))


@lru_cache(maxsize=1024)
def _line_set(source: str) -> frozenset[str]:
    return frozenset(_code_lines(source))


def _code_lines(source: str) -> list[str]:
    return [line for line in map(str.strip, source.split("\n")) if line and not line.startswith("#")]


def _is_constant(line: ast.AST) -> bool:
    """A docstring, or `...`."""
    return isinstance(line, ast.Expr) and isinstance(line.value, ast.Constant)


def _functions(node: ast.AST) -> list[ast.FunctionDef]:
    """The methods of a class."""
    return (
        [child for child in node.body if isinstance(child, ast.FunctionDef)]
        if isinstance(node, ast.ClassDef)
        else []
    )


def _returns_function(function: ast.FunctionDef | None) -> bool:
    if function is None:
        return False
    inner = {child.name for child in function.body if isinstance(child, DEFINITIONS)}
    returned = [child.value for child in function.body if isinstance(child, ast.Return)]
    return any(isinstance(value, FUNCTIONS) or getattr(value, "id", "") in inner for value in returned)
