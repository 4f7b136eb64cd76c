"""pvpython read_with_paraview.py OUT.pickle FILE.xdmf...: what each of ParaView's XDMF readers sees in each file."""
import pickle
import sys

from paraview import simple
from vtkmodules.util.numpy_support import vtk_to_numpy

READERS = {
    "XDMFReader": lambda path: simple.XDMFReader(FileNames=[path]),
    "Xdmf3ReaderS": lambda path: simple.Xdmf3ReaderS(FileName=[path]),
    "Xdmf3ReaderT": lambda path: simple.Xdmf3ReaderT(FileName=[path]),
}


def read_frame(reader, time):
    reader.UpdatePipeline(time)
    image = reader.GetClientSideObject().GetOutputDataObject(0)
    while image.IsA("vtkMultiBlockDataSet"):
        image = image.GetBlock(0)
    columns, rows, _ = image.GetDimensions()
    points = image.GetPointData()
    arrays = {points.GetArrayName(n): vtk_to_numpy(points.GetArray(n)) for n in range(points.GetNumberOfArrays())}
    arrays = {name: values.reshape(rows, columns, *values.shape[1:]).copy() for name, values in arrays.items()}
    return {"time": time, "bounds": image.GetBounds(), "arrays": arrays}


def read(reader):
    reader.UpdatePipelineInformation()
    times = reader.GetProperty("TimestepValues")
    return [read_frame(reader, time) for time in [times[n] for n in range(len(times))] or [0]]


with open(sys.argv[1], "wb") as out:
    pickle.dump({name: {path: read(make(path)) for path in sys.argv[2:]} for name, make in READERS.items()}, out)
