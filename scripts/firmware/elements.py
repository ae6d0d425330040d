"""The element types: the suffix of their views and functions, and their C type."""

FLOATS = {"f32": "float", "f64": "double"}
INTEGERS = {
    f"{sign[0]}{bits}": f"{sign}{bits}_t" for sign in ("int", "uint") for bits in (8, 16, 32, 64)
}
ELEMENTS = FLOATS | INTEGERS
