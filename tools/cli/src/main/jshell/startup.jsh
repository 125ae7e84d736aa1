import module java.base;

import dev.balboa.*;
import dev.balboa.data.*;
import dev.balboa.fft.*;
import dev.balboa.graph.*;
import dev.balboa.integrate.*;
import dev.balboa.io.*;
import dev.balboa.layers.*;
import dev.balboa.linalg.*;
import dev.balboa.metrics.*;
import dev.balboa.nn.*;
import dev.balboa.onnx.*;
import dev.balboa.optimize.*;
import dev.balboa.plot.*;
import dev.balboa.signal.*;
import dev.balboa.sparse.*;
import dev.balboa.stats.*;
import dev.balboa.tensorflow.*;
import static dev.balboa.Balboa.*;
import static dev.balboa.DType.*;
import static dev.balboa.Index.*;
import static dev.balboa.fft.Fft.*;
import static dev.balboa.linalg.Linalg.*;
import static dev.balboa.plot.Plots.*;
import static dev.balboa.shell.Timing.time;
{ warmUp(); }
