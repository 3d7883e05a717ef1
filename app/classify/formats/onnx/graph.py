"""Writing an ONNX graph as arithmetic on tensors."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import onnx
from numpy.typing import ArrayLike
from onnx import helper, numpy_helper

# The first with bitwise operators. An early one lets older runtimes open the file.
_OPSET, _IR_VERSION = 18, 8


class Graph:
    """Integers are int64 and other numbers float32, since runtimes have every operator for those.

    Stored tables have narrower types. Widen only the rows taken, or each text pays for them all.
    """

    def __init__(self) -> None:
        self._nodes: list[onnx.NodeProto] = []
        self._inputs: list[onnx.ValueInfoProto] = []
        self._constants: dict[tuple[Any, ...], onnx.TensorProto] = {}

    def input(self, name: str, dtype: int, shape: Sequence[int | str]) -> "Tensor":
        self._inputs.append(helper.make_tensor_value_info(name, dtype, shape))
        return Tensor(self, name)

    def constant(self, value: ArrayLike) -> "Tensor":
        array = np.asarray(value)
        if array.dtype.kind == "f":
            array = array.astype(np.float32)
        key = array.dtype, array.shape, array.tobytes()
        if key not in self._constants:
            self._constants[key] = numpy_helper.from_array(array, f"c{len(self._constants)}")
        return Tensor(self, self._constants[key].name)

    def op(self, operator: str, *inputs: "Operand", **attributes: Any) -> "Tensor":
        names = [(x if isinstance(x, Tensor) else self.constant(x)).name for x in inputs]
        output = f"t{len(self._nodes)}"
        self._nodes.append(helper.make_node(operator, names, [output], **attributes))
        return Tensor(self, output)

    def model(self, name: str, result: "Tensor", shape: Sequence[int]) -> onnx.ModelProto:
        nodes = [*self._nodes, helper.make_node("Identity", [result.name], [name])]
        output = helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, shape)
        constants = list(self._constants.values())
        return helper.make_model(
            helper.make_graph(nodes, "bushu", self._inputs, [output], constants),
            producer_name="bushu",
            ir_version=_IR_VERSION,
            opset_imports=[helper.make_opsetid("", _OPSET)],
        )


class Tensor:
    """A node's output. Its methods add nodes, and mean what they do in NumPy."""

    def __init__(self, graph: Graph, name: str) -> None:
        self.graph, self.name = graph, name

    def op(self, operator: str, *others: "Operand", **attributes: Any) -> "Tensor":
        return self.graph.op(operator, self, *others, **attributes)

    def __add__(self, other: "Operand") -> "Tensor":
        return self.op("Add", other)

    def __sub__(self, other: "Operand") -> "Tensor":
        return self.op("Sub", other)

    def __mul__(self, other: "Operand") -> "Tensor":
        return self.op("Mul", other)

    def __truediv__(self, other: "Operand") -> "Tensor":
        """Integers give an integer."""
        return self.op("Div", other)

    def __mod__(self, other: "Operand") -> "Tensor":
        return self.op("Mod", other)

    def __matmul__(self, other: "Operand") -> "Tensor":
        return self.op("MatMul", other)

    def __gt__(self, other: "Operand") -> "Tensor":
        return self.op("Greater", other)

    def __lt__(self, other: "Operand") -> "Tensor":
        return self.op("Less", other)

    def __and__(self, other: "Operand") -> "Tensor":
        return self.op("And", other)

    def __or__(self, other: "Operand") -> "Tensor":
        return self.op("Or", other)

    def __invert__(self) -> "Tensor":
        return self.op("Not")

    def equals(self, other: "Operand") -> "Tensor":
        return self.op("Equal", other)

    def where(self, if_true: "Operand", if_false: "Operand") -> "Tensor":
        return self.op("Where", if_true, if_false)

    def ints(self) -> "Tensor":
        return self.op("Cast", to=onnx.TensorProto.INT64)

    def floats(self) -> "Tensor":
        return self.op("Cast", to=onnx.TensorProto.FLOAT)

    def take(self, indices: "Operand") -> "Tensor":
        return self.op("Gather", indices)

    def compress(self, chosen: "Tensor") -> "Tensor":
        return self.op("Compress", chosen, axis=0)

    def reshape(self, *shape: int) -> "Tensor":
        return self.op("Reshape", shape)

    def expand_dims(self, axis: int) -> "Tensor":
        return self.op("Unsqueeze", [axis])

    def sum(self, axis: int, keepdims: bool = False) -> "Tensor":
        return self.op("ReduceSum", [axis], keepdims=int(keepdims))

    def max(self, axis: int) -> "Tensor":
        return self.op("ReduceMax", [axis], keepdims=0)

    def cumsum(self, exclusive: bool = False) -> "Tensor":
        return self.op("CumSum", 0, exclusive=int(exclusive))

    def positions(self) -> "Tensor":
        """0, 1, 2 and so on, along a vector."""
        return self.graph.op("Range", 0, self.op("Size"), 1)

    def shifted(self, offset: int) -> "Tensor":
        """Each place gets the row `offset` further on, wrapping round the ends."""
        head, tail = self.op("Slice", [0], [offset]), self.op("Slice", [offset], [2**62])
        return tail.op("Concat", head, axis=0)


Operand = Tensor | ArrayLike
