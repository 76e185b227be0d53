"""From probabilities to answers: class weights, costs, abstaining and promised precision."""
