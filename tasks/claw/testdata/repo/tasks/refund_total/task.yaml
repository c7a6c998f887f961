task_id: refund_total
task_name: Refund and total
services:
  - name: desk
    command: python mock_services/desk/server.py
    port: 9100
    health_check: http://localhost:9100/desk/orders
    reset_endpoint: http://localhost:9100/desk/reset
prompt:
  text: Refund every lost order, and write their total to total.json.
tool_endpoints:
  - {tool_name: list_orders, url: "http://localhost:9100/desk/orders"}
  - {tool_name: refund, url: "http://localhost:9100/desk/refund"}
sandbox_grader_files: [fixtures/verify.py]
env_snapshot_commands:
  - python /workspace/fixtures/verify.py
