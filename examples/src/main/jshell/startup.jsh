// Values print whole. Each starts a line of its own, so that the rows of a matrix line up.
/set mode balboa normal -quiet
/set truncation balboa 2147483647
/set format balboa result "{name} ==>%n{value}{post}" added,modified,replaced-ok-primary
/set feedback balboa

import module java.base;

import dev.balboa.*;
import dev.balboa.graph.*;
import dev.balboa.io.*;
import dev.balboa.nn.*;
import dev.balboa.tensorflow.*;
import static dev.balboa.Balboa.*;
import static dev.balboa.DType.*;
