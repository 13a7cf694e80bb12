package run

// Kinds lets a test add a kind of variant.
var Kinds = kinds

// Delegate lets a test stand in for the queue.
var Delegate = (*Run).delegate
