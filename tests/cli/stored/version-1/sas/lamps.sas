begin_version
3
end_version
begin_metric
0
end_metric
1
begin_variable
var3
-1
2
Atom dark(attic)
Atom lit(attic)
end_variable
0
begin_state
0
end_state
begin_goal
1
0 1
end_goal
1
begin_operator
switch-on attic
0
1
0 0 0 1
1
end_operator
0
