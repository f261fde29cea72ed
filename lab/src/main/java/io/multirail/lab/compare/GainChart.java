package io.multirail.lab.compare;

import com.google.errorprone.annotations.FormatMethod;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;

/** An SVG line chart of each job's gain against a logarithmic axis of Mbit/s per core. */
final class GainChart {
  private static final int LEFT = 56;
  private static final int RIGHT = 736;
  private static final int TOP = 84;
  private static final int BOTTOM = 364;
  private static final double LEAST_MBPS = 45;
  private static final double MOST_MBPS = 2300;
  private static final double LEAST_GAIN = 0.8;
  private static final double MOST_GAIN = 2.1;

  /** Gbit/s of one port, and cores. */
  private static final List<List<Integer>> NODE_TYPES =
      List.of(
          List.of(1, 16),
          List.of(10, 96),
          List.of(25, 128),
          List.of(10, 32),
          List.of(25, 32),
          List.of(100, 64));

  private final Map<Job, Map<Double, Double>> gains = new EnumMap<>(Job.class);
  private final StringBuilder svg = new StringBuilder();

  void add(Job job, double mbpsPerCore, double gain) {
    gains.computeIfAbsent(job, any -> new TreeMap<>()).put(mbpsPerCore, gain);
  }

  String toSvg() {
    svg.setLength(0);
    draw(
        "<svg xmlns='http://www.w3.org/2000/svg' width='760' height='416' font-family='sans-serif'"
            + " font-size='12' text-anchor='middle'>");
    draw("<rect width='100%%' height='100%%' fill='white'/>");
    draw(
        "<text x='380' y='20' font-weight='bold'>A whole job on two equal wires, in times the speed of stock Spark on one</text>");
    drawAxes();
    NODE_TYPES.forEach(node -> drawNodeType(node.get(0), node.get(1)));
    int legendY = TOP + 8;
    for (Map.Entry<Job, Map<Double, Double>> line : gains.entrySet()) {
      legendY += 18;
      drawLine(line.getKey(), line.getValue(), legendY);
    }
    draw("</svg>");
    return svg.toString();
  }

  private void drawAxes() {
    for (int tenths = 8; tenths <= 20; tenths += 2) {
      double y = y(tenths / 10.0);
      String colour = tenths == 10 ? "black" : "#e0e0e0";
      draw("<path d='M%d %.0fH%d' stroke='%s'/>", LEFT, y, RIGHT, colour);
      draw("<text x='%d' y='%.0f'>%.1f</text>", LEFT - 20, y + 4, tenths / 10.0);
    }
    for (int mbps = 50; mbps < MOST_MBPS; mbps *= 2) {
      draw("<text x='%.0f' y='%d'>%d</text>", x(mbps), BOTTOM + 18, mbps);
    }
    draw(
        "<text x='380' y='%d'>Mbit/s of one wire, per core, in a large cluster</text>",
        BOTTOM + 40);
  }

  private void drawNodeType(int gbps, int cores) {
    double x = x(gbps * 1000.0 / cores);
    draw("<path d='M%.0f %dV%d' stroke='#9aa0a6' stroke-dasharray='3'/>", x, TOP - 8, BOTTOM);
    draw("<text x='%.0f' y='%d'>%d Gbit/s</text>", x, TOP - 28, gbps);
    draw("<text x='%.0f' y='%d'>%d cores</text>", x, TOP - 14, cores);
  }

  private void drawLine(Job job, Map<Double, Double> points, int legendY) {
    StringBuilder path = new StringBuilder();
    points.forEach(
        (mbps, gain) -> {
          path.append(Math.round(x(mbps))).append(',').append(Math.round(y(gain))).append(' ');
          draw(
              "<circle cx='%.0f' cy='%.0f' r='4' fill='%s'><title>%.2f</title></circle>",
              x(mbps), y(gain), job.colour, gain);
        });
    draw("<polyline points='%s' fill='none' stroke='%s' stroke-width='2'/>", path, job.colour);
    draw(
        "<text x='%d' y='%d' text-anchor='end' font-weight='bold' fill='%s'>%s</text>",
        RIGHT - 70, legendY, job.colour, job.title);
  }

  private static double x(double mbps) {
    return LEFT + (RIGHT - LEFT) * Math.log(mbps / LEAST_MBPS) / Math.log(MOST_MBPS / LEAST_MBPS);
  }

  private static double y(double gain) {
    return BOTTOM - (BOTTOM - TOP) * (gain - LEAST_GAIN) / (MOST_GAIN - LEAST_GAIN);
  }

  @FormatMethod
  private void draw(String element, Object... values) {
    svg.append(String.format(Locale.ROOT, element, values)).append('\n');
  }
}
