package kernels

// CeilDiv is how many parts of size b cover a.
func CeilDiv(a, b int) int { return (a + b - 1) / b }
