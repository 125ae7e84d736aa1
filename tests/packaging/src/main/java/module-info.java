/** A user's program. */
module app {
  requires dev.balboa;

  opens app to
      dev.balboa;
}
