package dev.balboa.plot;

/** A plot's title and the labels of its axes. One that is not set is empty. */
record Labels(String title, String x, String y) {
  Labels or(Labels other) {
    return new Labels(or(title, other.title), or(x, other.x), or(y, other.y));
  }

  private static String or(String label, String other) {
    return label.isEmpty() ? other : label;
  }
}
