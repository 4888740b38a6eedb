# The first two queries make cases that the fault never touches. The last two read
# one source, so each is planned beside the other.
groups:
  - name: example
    rules:
      - expr: sum by (zone, pod) (rate(requests_total[5m]))
      - expr: topk(5, avg by (queue) (queue_depth))
      - expr: max by (disk) (free_bytes{mount="poison", kind!="ram"}) / 1024 < 10
      - expr: min(free_bytes)
