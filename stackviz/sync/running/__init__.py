"""Who does the work that is due: a worker, `stackviz sync`, or a command about one stack?"""
