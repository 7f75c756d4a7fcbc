begin_version
3
end_version
begin_metric
0
end_metric
4
begin_variable
var0
-1
2
Atom dark(kitchen)
Atom lit(kitchen)
end_variable
begin_variable
var1
-1
2
Atom dark(hall)
Atom lit(hall)
end_variable
begin_variable
var2
-1
2
Atom dark(cellar)
Atom lit(cellar)
end_variable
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
0
0
0
end_state
begin_goal
4
0 1
1 1
2 1
3 1
end_goal
3
begin_operator
switch-on kitchen
0
1
0 0 0 1
1
end_operator
begin_operator
switch-on hall
0
1
0 1 0 1
1
end_operator
begin_operator
switch-on attic
0
1
0 3 0 1
1
end_operator
0
