.PHONY: guest

guest:
	go run ./sandbox/wasm/build
