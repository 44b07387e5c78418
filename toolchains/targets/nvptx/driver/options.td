def cuda_path : JJ<"cuda-path=", "<dir>", "The CUDA toolkit to use">;
def Xptxas : S<"Xcuda-ptxas", "<arg>", "An argument for ptxas">;
