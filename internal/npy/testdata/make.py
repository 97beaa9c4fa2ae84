# Writes the files of this folder with NumPy itself.
import numpy as np

def save(name, array, version=None):
    with open(name + ".npy", "wb") as file:
        np.lib.format.write_array(file, array, version)

six = np.arange(6).reshape(2, 3)
save("plain", six.astype("<i4"))
save("version2", six.astype("<f8"), (2, 0))
save("version3", six.astype("<u2"), (3, 0))
save("fortran", np.asfortranarray(np.arange(12, dtype=">i2").reshape(2, 3, 2)))
save("half", np.array([0.1, -65504, np.inf], ">f2"))
save("complex", np.array([1 - 2j], ">c8"))
save("bool", np.array([True, False]))
save("scalar", np.array(2.5, "<f4"))
save("empty", np.zeros((0, 3), "<u8"))
record = np.zeros(1, np.dtype([("a", "u1"), ("b", "<u2", 2)], align=True))
record["a"], record["b"] = 1, (2, 3)
save("record", record)
save("text", np.array(["no"]))
inner = [("x", ">u2"), ("y", "<u2")]
save("nested", np.array([(1, [(2, 3), (4, 5)], 6)], [("a", "u1"), ("b", inner, (2,)), ("c", ">i2")]))
