// Three sensors in a row. Each adds up the readings of its neighbours.
#include <kernlet.h>

const uint32_t src[] = {0, 1, 1, 2}, dst[] = {1, 0, 2, 1};
float readings[3] = {20.5f, 21.0f, 35.5f}, sums[3];

void setup() { Serial.begin(115200); }

void loop() {
  const kl_status status = kl_compact_sum_edges_f32(
      KL_FASTEST, 4, src, dst, NULL, 0, 0, kl::rows(readings, 3, 1), kl::rows_mut(sums, 3, 1));
  if (status == KL_OK) {
    Serial.println(sums[1]);
  } else {
    Serial.println(kl_status_text(status));
  }
  delay(1000);
}
