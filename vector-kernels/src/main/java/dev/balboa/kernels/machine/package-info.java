/** What kernels need of the machine: its vector width, its memory and its cores. */
package dev.balboa.kernels.machine;
