package run

// Kinds lets a test add a kind of variant.
var Kinds = kinds

// Delegate lets a test stand in for the queue.
var Delegate = (*Run).delegate

// Cost lets a test price a record that it has written itself.
var Cost = cost
