package dev.balboa.io;

import java.util.regex.Pattern;

/**
 * Keeps a column's name text. Even in quotes, a spreadsheet runs "=A1" and converts "007", "TRUE"
 * and "MARCH1". It leaves alone what starts with an apostrophe.
 */
final class CsvNames {
  private static final Pattern CONVERTED =
      Pattern.compile(
          "(?is)(?:true|false|sep=.*|(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
              + "[a-z]*+[-/. ]*+\\d[-/., \\d]*+)\\s*+");

  private CsvNames() {}

  static String guard(String name) {
    return needsGuard(name) ? "'" + name : name;
  }

  static String unguard(String cell) {
    return cell.startsWith("'") && needsGuard(cell.substring(1)) ? cell.substring(1) : cell;
  }

  private static boolean needsGuard(String name) {
    return CsvNumbers.isMissing(name.strip())
        || CsvNumbers.looksLikeNumber(name.strip())
        || !(Character.isLetter(name.codePointAt(0)) || name.startsWith("_"))
        || CONVERTED.matcher(name).matches();
  }
}
