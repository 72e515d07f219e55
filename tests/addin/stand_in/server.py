"""The COM server that worksheet functions call: xlwings' own, here or in a process of its own."""

import multiprocessing
from concurrent.futures import ProcessPoolExecutor

from pyopenvba.interpreter import VBAObject, method
from pyopenvba.interpreter._values import error

from tests.addin.stand_in import windows
from tests.addin.stand_in.com import to_python, to_vba


def call_udf(module, function, arguments):
    windows.load()
    from xlwings.com_server import XLPython

    return XLPython().CallUDF(module, function, arguments)


class Server(VBAObject):
    def __init__(self, excel, apart):
        self.excel, self.alive = excel, True
        self.process = ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) if apart else None

    @method
    def CallUDF(self, module, function, arguments):
        if not self.alive:
            raise error(462)
        request = module, function, to_python(arguments, self.excel)
        self.excel.requests.append(request)
        with self.excel.in_python():
            reply = self.process.submit(call_udf, *request).result() if self.process else call_udf(*request)
        assert not isinstance(reply, tuple), "pywin32 takes a tuple for several results"
        return to_vba(reply)

    def kill(self):
        self.alive = False
        if self.process:
            self.process.shutdown()
